// Undo the last confirmation, and say how that went.

import { inTurn, lastSource, undo } from "./confirming.js";
import { button } from "./dom.js";
import { counted, patentUrl } from "./format.js";
import { complain, notify } from "./notice.js";

export const undoLast = () => inTurn(async () => {
  const result = await undo();
  if (!result) return notify("There is no confirmation to undo.");
  const { sent, conflicts, error, stored } = result;
  stored.catch(complain);
  const done = sent.length === 1 ? `The confirmation of ${sent[0].id} is undone.` : `${counted(sent.length, "confirmation")} are undone.`;
  const others = conflicts.length > 1 && ` Of the others, ${conflicts.length - 1} changed too.`;
  const conflict = conflicts.length && `${await lastSource(conflicts[0].id)} has confirmed ${conflicts[0].id} since.${others || ""}`;
  notify([sent.length ? done : "Nothing was undone.", conflict, error?.message].filter(Boolean).join(" "), { bad: Boolean(conflict || error) });
  return sent.length === 1 && !location.hash.startsWith("#/search") && location.assign(patentUrl(sent[0].id));
});

export const undoButton = () => button("Undo", undoLast, "u");
