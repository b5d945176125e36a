export function formatSeconds(seconds: number): string {
  const whole = Math.max(Math.round(seconds), 0);
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const two = (value: number): string => String(value).padStart(2, "0");
  return hours > 0 ? `${hours}h${two(minutes)}m` : minutes > 0 ? `${minutes}m${two(rest)}s` : `${rest}s`;
}

/** Such as "2027-01-15 16:00 Asia/Shanghai". Swedish is the locale that writes dates that way. */
export function formatInstant(at: string | number, timeZone = "UTC"): string {
  return `${new Date(at).toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" })} ${timeZone}`;
}
