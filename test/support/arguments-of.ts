/** The dotted path of every argument in a table, down to its leaves. */
const pathsInTable = (rows, prefix = "") =>
  Object.entries(rows).flatMap(([key, { type }]) =>
    type.members ? pathsInTable(type.members, `${prefix}${key}.`) : [prefix + key],
  );

/** The arguments of the table that none of the given values has. */
export function unusedArguments(rows, ...given) {
  const has = (value, [key, ...rest]) =>
    key === undefined ? value !== undefined : [value ?? []].flat().some((item) => has(item[key], rest));
  return pathsInTable(rows).filter((path) => !has(given, path.split(".")));
}
