// Small values, such as drafts, that outlive a reload. Where storage is denied, they do not.

const PREFIX = "kesheng:";
const LIFETIME_MS = 7 * 24 * 3600 * 1000;

export class Note {
  /** Without a name it keeps nothing, as a draft on a shared device must not. */
  constructor(name) {
    this.key = name && PREFIX + name;
  }

  read() {
    return this.key ? attempt(() => JSON.parse(localStorage.getItem(this.key)).value) : null;
  }

  write(value) {
    const entry = JSON.stringify({ value, endsAt: Date.now() + LIFETIME_MS });
    if (this.key) attempt(() => localStorage.setItem(this.key, entry));
  }

  erase() {
    if (this.key) attempt(() => localStorage.removeItem(this.key));
  }
}

function attempt(operation) {
  try {
    return operation();
  } catch (ignored) { // eslint-disable-line no-unused-vars
    return null;
  }
}

// A draft for a lesson that is over would otherwise stay for good.
attempt(() => {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
    if (JSON.parse(localStorage.getItem(key)).endsAt < Date.now()) localStorage.removeItem(key);
  }
});
