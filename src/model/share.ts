const isTree = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/**
 * Returns `like` if the two JSON values are equal. Otherwise returns `value`, in which each part that equals the same
 * part of `like` has been replaced by it. So equal parts are kept once, and can be compared by identity.
 */
export function share<T>(value: T, like: unknown): T {
  if (value === like) return like as T;
  if (!isTree(value) || !isTree(like) || Array.isArray(value) !== Array.isArray(like)) return value;
  const parts: Record<string, unknown> = value;
  let isEqual = true;
  let size = 0;
  for (const field in parts) {
    size++;
    if (Object.hasOwn(like, field) && share(parts[field], like[field]) === like[field]) parts[field] = like[field];
    else isEqual = false;
  }
  return isEqual && size === Object.keys(like).length ? (like as T) : value;
}
