// Numbers, times and addresses as the page writes them.

export const count = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const patentUrl = (id) => `#/patents/${encodeURIComponent(id)}`;
export const taskName = (task, theme) => (theme ? `${task} ${theme}` : task);

export function moment(iso) {
  const time = new Date(iso);
  const local = new Date(time - time.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace("T", " ");
}

export function age(iso) {
  const minutes = Math.max(0, Date.now() - new Date(iso)) / 60_000;
  if (minutes < 60) return `${Math.floor(minutes)} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

export function sentence(text) {
  return text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** List the rankings of a prediction's `tasks`; an F-term task has one for each theme. */
export const rankings = (tasks) => Object.entries(tasks).flatMap(([task, answer]) =>
  Object.entries(answer.themes ?? { "": answer }).map(([theme, each]) => ({ ...each, task, theme })));
