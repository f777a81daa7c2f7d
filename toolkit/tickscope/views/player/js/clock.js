// Times are nanoseconds since the scene's origin, a midnight. Playing time is the same with the breaks cut out.

export const MILLISECOND = 1e6;

export class Clock {
  constructor({ origin, span, breaks, clockChange }) {
    Object.assign(this, { origin, span, breaks, clockChange });
    this.length = this.played(span[1]);
  }

  /** The playing time at `t`. `time` is its inverse. */
  played(t) {
    return this.breaks.reduce((sum, [from, to]) => sum - clamp(t - from, 0, to - from), t - this.span[0]);
  }

  time(played) {
    return this.breaks.reduce((t, [from, to]) => (t >= from ? t + to - from : t), this.span[0] + Math.round(played));
  }

  /** How far through a range of times `t` is, from 0 to 1 if within it. */
  fraction(t, [start, end] = this.span) {
    return (this.played(t) - this.played(start)) / (this.played(end) - this.played(start) || 1);
  }

  /** The time so far through a range, to the millisecond. */
  at(fraction, [start, end] = this.span) {
    if (fraction >= 1) return end;
    const t = this.time(this.played(start) + Math.max(fraction, 0) * (this.played(end) - this.played(start)));
    return Math.max(Math.round(t / MILLISECOND) * MILLISECOND, start);
  }

  /** As a Plotly date axis writes it. */
  stamp(t) {
    const whole = Math.floor(t / MILLISECOND);
    const micro = String(Math.floor((t - whole * MILLISECOND) / 1000)).padStart(3, "0");
    return new Date(this.origin + whole).toISOString().slice(0, -1) + micro;
  }

  parse(stamp) {
    const [year, month, day, hour = 0, minute = 0, second = 0] = stamp.split(/[-T :]/).map(Number);
    return (Date.UTC(year, month - 1, day, hour, minute) - this.origin) * MILLISECOND + Math.round(second * 1e9);
  }

  /** The time of day on the exchange's clock. Before its clocks change, that is not the axis's. */
  text(t) {
    const [changed, ahead] = this.clockChange;
    return this.stamp(t < changed ? t + ahead : t).slice(11, 23);
  }
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
