// Hand a file to the browser.

import { askForFile, LONG_SECONDS } from "./api.js";
import { clearNotice, complain, notify } from "./notice.js";

const KEPT_MS = 60_000;

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

export async function download(path, query, name) {
  notify("Preparing the download…");
  try {
    save(await askForFile(path, { query, seconds: LONG_SECONDS }), `${name}.${query.format}`);
    clearNotice();
  } catch (error) {
    complain(error);
  }
}
