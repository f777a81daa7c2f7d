"""From the checks' symptoms to findings, one for each fault.

`incidents` links the symptoms that belong together. A detector names each incident's cause from its `evidence`: there
is one for each cause, in `clock`, `units`, `outages`, `single_rows` and `patterns`. `grouping` runs them and joins what
one fault explains, and `findings` words the result.
"""

from tickscope.checks.diagnosis.evidence import CAUSES
from tickscope.checks.diagnosis.explain import Explanation, explain
from tickscope.checks.diagnosis.findings import Finding, find_faults, in_report_order

__all__ = ["CAUSES", "Explanation", "Finding", "explain", "find_faults", "in_report_order"]
