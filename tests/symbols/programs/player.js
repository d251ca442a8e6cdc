/* global imports */
const {Gio, GLib} = imports.gi;

const loop = new GLib.MainLoop(null, false);

class Player {
  constructor() {
    this.action = new Gio.SimpleAction({name: 'play'});
    this.action.connect('activate', this.onPlay.bind(this));
    this.steps = ['play', 'seek', 'search'];
    GLib.timeout_add(GLib.PRIORITY_LOW, 20, this.onTimeout.bind(this));
  }

  onTimeout() {
    const step = this.steps.shift();
    if (step)
      this[step]();
    else
      loop.quit();
    return true;
  }

  play() {
    this.action.activate(null);
  }

  onPlay() {
    print(this.mélange());
  }

  mélange() {
    let sum = 0;
    for (let i = 0; i < 2e6; i++)
      sum = (sum + Math.sqrt(i)) % 1000;
    return sum;
  }

  seek() {
    this.waitForDisk();
    this.showPosition();
  }

  waitForDisk() {
    GLib.usleep(150000);
  }

  search() {
    print(this.matchTitles());
    this.showPosition();
  }

  matchTitles() {
    return /(a+)+b/.test('a'.repeat(21));
  }

  showPosition() {
    for (let i = 0; i < 100; i++)
      GLib.get_monotonic_time();
  }
}

new Player();
loop.run();
