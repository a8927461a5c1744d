// Records that outlive the page, in IndexedDB. Where that is denied or full, the page works on.

export const OWN = "kesheng"; // the database of a student's own phone

const TABLE = "comments";
const OPEN_TIMEOUT_MS = 5000; // Safari may never answer

export class Storage {
  static async open(name) {
    return new Storage(await openDatabase(name).catch(() => null));
  }

  constructor(database) {
    this.database = database;
    this.isReliable = database !== null;
  }

  async all() {
    return (await this.transact((table) => table.getAll())) || [];
  }

  put(record) {
    return this.transact((table) => table.put(record));
  }

  remove(record) {
    return this.transact((table) => table.delete(record.key));
  }

  transact(operation) {
    return new Promise((resolve, reject) => {
      const transaction = this.database.transaction(TABLE, "readwrite");
      const request = operation(transaction.objectStore(TABLE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    }).catch(() => {
      this.isReliable = false;
    });
  }
}

function openDatabase(name) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore(TABLE, { keyPath: "key" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
    setTimeout(reject, OPEN_TIMEOUT_MS);
  });
}
