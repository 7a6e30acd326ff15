// The daemon's tasks, and the one that was chosen for this visit.

import { answer } from "./answers.js";
import { choice } from "./dom.js";
import { state } from "./state.js";
import { visit } from "./visit.js";

export const NONE_OF_THESE = "(none)";

export const taskNames = () => Object.keys(state.summary.tasks);
export const taskOf = (name) => state.summary.tasks[name];

/** Empty for all tasks. A choice counts as long as the daemon has that task. */
export function chosenTask() {
  if (taskNames().length === 1) return taskNames()[0];
  return taskNames().includes(visit.get("task")) ? visit.get("task") : "";
}

/** For views that need one task: the chosen one, or else that with the most labels. */
export const someTask = (among = taskNames()) => (among.includes(chosenTask()) ? chosenTask() :
  among.toSorted((a, b) => taskOf(b).labels_learned - taskOf(a).labels_learned)[0]);

export const ownTasks = () => taskNames().filter((name) => taskOf(name).own);

export const taskChoice = (among = taskNames()) =>
  among.length > 1 && choice("Task", among, someTask(among), (name) => visit.set("task", name));

/** The answer that lists the labels of a task's own scheme. */
export const ownLabels = (task) => answer("page/labels", { task });

export const ownLabelNames = (task) =>
  (ownLabels(task).value?.labels ?? []).map(({ label }) => label).filter((label) => label !== NONE_OF_THESE);
