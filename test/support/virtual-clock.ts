/**
 * Time that moves only when every actor is asleep, and then jumps to the first that is due. Work over real HTTP
 * therefore takes no time at all.
 */
export class VirtualClock {
  time = Date.parse("2026-11-02T00:00:00Z");
  private awake = 0;
  private sleepers = [];

  now = () => this.time;

  sleepUntil = (time) =>
    new Promise<void>((wake) => {
      this.sleepers.push({ time, wake });
      this.rest();
    });

  sleep = (seconds) => this.sleepUntil(this.time + seconds * 1000);

  /** Only code inside an actor may sleep. */
  async actor(work) {
    this.awake++;
    try {
      return await work();
    } finally {
      this.rest();
    }
  }

  /** Lets time pass for the test itself, while any other actors go on. */
  pass = (seconds) => this.actor(() => this.sleep(seconds));

  private rest() {
    this.awake--;
    // Whoever awaited the actor that just ended gets the chance to start another first.
    setImmediate(() => {
      if (this.awake > 0 || this.sleepers.length === 0) return;
      const [first] = this.sleepers.sort((a, b) => a.time - b.time).splice(0, 1);
      this.time = Math.max(this.time, first.time);
      this.awake++;
      first.wake();
    });
  }
}
