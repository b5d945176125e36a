import { randomUUID } from "node:crypto";
import type { Database } from "better-sqlite3";
import type { Store } from "./store.ts";

interface Row {
  key: string;
  value: string;
  revision: string;
}

export function createSqliteStore(database: Database): Store {
  database.exec(
    "CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value TEXT NOT NULL, revision TEXT NOT NULL)",
  );
  const select = database.prepare<[string], Row>("SELECT * FROM records WHERE key = ?");
  const between = database.prepare<[string, string, number], Row>(
    "SELECT * FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?",
  );
  const insert = database.prepare("INSERT OR IGNORE INTO records (value, revision, key) VALUES (?, ?, ?)");
  const update = database.prepare("UPDATE records SET value = ?, revision = ? WHERE key = ? AND revision = ?");
  const remove = database.prepare("DELETE FROM records WHERE key = ? AND revision = ?");
  return {
    async get(key) {
      const row = select.get(key);
      return row && { value: JSON.parse(row.value), revision: row.revision };
    },
    async put(key, value, revision) {
      const written = [JSON.stringify(value), randomUUID(), key];
      return (revision === undefined ? insert.run(...written) : update.run(...written, revision)).changes === 1;
    },
    delete: async (key, revision) => remove.run(key, revision).changes === 1,
    range: async (from, to, limit) =>
      between.all(from, to, limit).map((row) => ({ ...row, value: JSON.parse(row.value) })),
  };
}
