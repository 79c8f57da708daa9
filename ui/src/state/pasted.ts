// Keeps what was pasted into a draft. One picture could fill the room that all of the window's other memory has.

import type { Attached } from "./attachments";

const STORE = "pasted";

let database: Promise<IDBDatabase> | undefined;

export async function recallPasted(sessionId: string): Promise<Attached[]> {
  return (await transact("readonly", (store) => store.get(sessionId) as IDBRequest<Attached[] | undefined>)) ?? [];
}

export async function rememberPasted(sessionId: string, items: Attached[]): Promise<void> {
  if (items.length > 0) await transact("readwrite", (store) => store.put(items, sessionId));
  else await transact("readwrite", (store) => store.delete(sessionId));
}

async function transact<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("belay");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error ?? new Error("The window's storage cannot be opened."));
  });
  const transaction = (await database).transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error ?? new Error("The window's storage is full."));
  });
}
