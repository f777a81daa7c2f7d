"""The Parquet store, and work on many days. Import from its modules: `load` needs only `store`, which is light."""
