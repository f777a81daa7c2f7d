// Reads a column that Python's views/export/packing.py wrote.

const READERS = { 1: "getInt8", 2: "getInt16", 4: "getInt32", 8: "getBigInt64" };

/** A function from a row's number to its value. */
export function unpackColumn(outline, buffer) {
  const bytes = new DataView(buffer);

  function numbers({ offset, count, width }) {
    const values = new Float64Array(count);
    const read = bytes[READERS[width]];
    for (let row = 0, total = 0; row < count; row++, offset += width)
      values[row] = total += Number(read.call(bytes, offset, true));
    return (row) => values[row];
  }

  function column(part) {
    if (part.list) return (row) => part.list[row];
    if (part.width) return numbers(part);
    if (part.numbers) {
      const whole = column(part.numbers);
      return (row) => whole(row) / part.per;
    }
    if (part.fields) {
      const fields = Object.entries(part.fields).map(([name, field]) => [name, column(field)]);
      if (part.named) return (row) => Object.fromEntries(fields.map(([name, field]) => [name, field(row)]));
      return (row) => fields.map(([, field]) => field(row));
    }
    const values = column(part.values);
    if (part.codes) {
      const codes = column(part.codes);
      return (row) => values(codes(row));
    }
    const [start, stop] = [column(part.start), column(part.stop)];
    return (row) => Array.from({ length: stop(row) - start(row) }, (_, index) => values(start(row) + index));
  }

  return column(outline);
}
