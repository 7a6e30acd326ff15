// The desk: the queue beside one patent, and the steps from a patent to the next.

import { ask, newestOnly } from "./api.js";
import { confirm, undo, whenStored } from "./confirming.js";
import { button, failure, html, note, show, warning } from "./dom.js";
import { Editor } from "./editor.js";
import { examiner } from "./examiner.js";
import { patentUrl } from "./format.js";
import { keyList } from "./keys.js";
import { notify } from "./notice.js";
import { changeSince, patentPane } from "./patent.js";
import { Queue } from "./queue.js";
import { summary } from "./status.js";

export function reviewView() {
  const queue = new Queue(() => openId && load(openId));
  const work = html("div", { id: "work" });
  const node = html("div", { id: "desk" }, queue.node, work);
  const [loading, checking] = [newestOnly(), newestOnly()];
  const confirmations = [];
  let openId = null;
  let open = null; // The `view` and `editor` of the patent, once it has come.
  let sending = false;
  let movingOn = Promise.resolve();

  const go = (id) => (id === openId ? enter(id) : location.assign(id ? patentUrl(id) : "#/review"));
  const fetchView = (id) => ask("page/patent", { query: { id } });

  function enter(id) {
    openId = id;
    open = null;
    node.classList.toggle("has-patent", Boolean(id));
    document.title = id ? `${id} · patentd` : "patentd";
    queue.select(id);
    if (id) return load(id);
    loading.forget();
    return show(work, html("section", { class: "welcome" }, html("h2", {}, "Review"),
      note("Choose a patent, or press Enter for the first in the queue."), keyList()));
  }

  function load(id) {
    open = null;
    work.inert = true;
    const failed = (error) => {
      work.inert = false;
      const cause = error.status === 404 ? { message: `No stored patent has the id ${id}.` } : error;
      show(work, html("section", { class: "welcome" }, failure(cause), button("Try again", () => load(id))));
    };
    return loading(fetchView(id), showPatent, failed);
  }

  function showPatent(view) {
    const pane = patentPane(view);
    const editor = new Editor(view, pane.mark, { confirm: confirmOpen, skip: () => step(1) });
    open = { view, editor };
    work.inert = false;
    show(work, pane.node, editor.node);
    scrollTo(0, 0);
    if (!document.activeElement.matches("input:not([type=checkbox]), select")) editor.move(0);
  }

  async function step(by) {
    const id = await queue.beside(openId, by);
    if (id) go(id);
    else notify(by > 0 ? "There is no next patent in the queue." : "This is the first patent in the queue.");
  }

  /** One write at a time, so that a key pressed twice cannot confirm twice. */
  async function exclusively(write) {
    if (sending) return;
    sending = true;
    try {
      await write();
    } finally {
      sending = false;
    }
  }

  async function confirmOpen() {
    if (!open) return openId || step(1);
    const { view, editor } = open;
    const labels = editor.changes();
    if (summary.read_only) return editor.say(warning(`You cannot confirm: ${summary.read_only}.`));
    if (!Object.keys(labels).length) {
      return editor.isEmpty() ? editor.say(warning("Accept or add a label first.")) : step(1);
    }
    if (sending) return;
    return (movingOn = exclusively(async () => {
      const source = await examiner();
      if (!source) return;
      try {
        confirmations.push(await confirm(view, labels, source));
      } catch (error) {
        if (error.status === 409) return showOthersLabel(view, editor, error);
        notify(`${view.id} is not confirmed. ${error.message}`, { bad: true });
        return;
      }
      await moveOn(confirmations.at(-1));
    }));
  }

  async function moveOn(confirmation) {
    const { id, labels } = confirmation;
    const symbols = Object.values(labels).flat().join(", ");
    notify(symbols ? `Confirmed ${id}: ${symbols}` : `Retracted the labels of ${id}.`,
      { action: button("Undo", undoLast, "u") });
    const next = await queue.finish(id);
    if (openId !== id) return;
    if (next !== undefined) {
      open = null;
      return go(next);
    }
    // It was not opened from the queue, so it stays.
    await whenStored(confirmation).catch((error) => notify(error.message, { bad: true }));
    if (openId === id) await load(id);
  }

  async function showOthersLabel(view, editor, error) {
    const now = await fetchView(view.id).catch(() => view);
    editor.say(warning(changeSince(view, now) ?? error.message, " Yours is not stored. ",
      button("Show theirs", () => load(view.id))));
  }

  // Undo is offered while the next patent is still being opened, so it waits for that.
  const undoLast = () => movingOn.then(undoNow, undoNow);
  const undoNow = () => exclusively(async () => {
    const last = confirmations.at(-1);
    if (!last) return notify("There is no confirmation to undo.");
    let undone;
    try {
      undone = await undo(last);
    } catch (error) {
      if (error.status === 409) confirmations.pop();
      return notify(`Nothing was undone. ${error.message}`, { bad: true });
    }
    confirmations.pop();
    notify(`The confirmation of ${last.id} is undone.`);
    await whenStored(undone).catch((error) => notify(error.message, { bad: true }));
    queue.reopen(last.id);
    return go(last.id);
  });

  function watchOpenPatent() {
    const { view, editor } = open;
    const changed = async () =>
      (await ask("page/last-event", { query: { id: view.id } })) !== view.last_seq && fetchView(view.id);
    checking(changed(), (now) => {
      const change = now && !sending && changeSince(view, now);
      if (change) editor.say(warning(change, " ", button("Show it", () => load(view.id))));
    }, () => {});
  }

  function update(change) {
    queue.update(change);
    if (change.journal && open && !sending) watchOpenPatent();
  }

  const editing = (action) => () => open && !sending && action(open.editor);
  const keys = {
    j: editing((editor) => editor.move(1)),
    k: editing((editor) => editor.move(-1)),
    " ": editing((editor) => editor.toggle()),
    m: editing((editor) => editor.makeMain()),
    a: editing((editor) => editor.pick()),
    Enter: confirmOpen,
    u: undoLast,
    n: () => step(1),
    p: () => step(-1),
    f: () => queue.focusFilters(),
  };
  Object.assign(keys, { ArrowDown: keys.j, ArrowUp: keys.k });
  for (let row = 1; row <= 9; row++) keys[row] = editing((editor) => editor.toggle(row - 1));
  return { node, enter, update, keys };
}
