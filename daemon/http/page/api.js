// Requests to the daemon. Each failure becomes a sentence that names its cause.

import { sentence } from "./format.js";
import { visit } from "./visit.js";

const REASONS = {
  no_text: () => "There is no text to classify: enter a title or an abstract.",
  invalid_symbol: (cause) => `A symbol was not understood (${cause}).`,
  invalid_patent: (cause) => `The patent was refused (${cause}).`,
  invalid_label: (cause) => `The labels were refused (${cause}).`,
  invalid_query: (cause) => `The request was not understood (${cause}).`,
  conflict: () => "Someone else confirmed this patent meanwhile.",
};

export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
    /** Asking again may help. */
    this.isPassing = status === 0 || status > 500;
  }
}

async function refusal(response) {
  const { status } = response;
  const detail = (await response.json().catch(() => null))?.detail;
  if (status === 401) return visit.get("token") ? "The token is wrong." : "A token is needed.";
  if (status === 413 && typeof detail !== "string") return "The proxy refuses a request of this size.";
  if (typeof detail !== "string") {
    return status >= 502 ? "The proxy cannot reach the daemon." : "The daemon failed; its log says why.";
  }
  const [, reason, cause] = /^([a-z_]+): (.*)$/s.exec(detail) ?? [];
  return REASONS[reason]?.(cause) ?? sentence(detail);
}

/** Paths are relative, so the page works below any path of a proxy. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const search = new URLSearchParams(pairs.filter(([, value]) => value || value === 0));
  return search.size ? `${path}?${search}` : path;
}

/** `body` is sent as JSON, and `file` as it is. */
async function request(path, { query, body, file, seconds = 25, signal }, read) {
  const headers = { "X-Requested-With": "patentd" };
  const token = String.fromCharCode(...new TextEncoder().encode(visit.get("token")));
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body || file) headers["Content-Type"] = file ? "application/octet-stream" : "application/json";
  try {
    const response = await fetch(address(path, query), {
      method: body || file ? "POST" : "GET",
      headers,
      body: file ?? JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(1000 * seconds), signal].filter(Boolean)),
    });
    if (!response.ok) throw new Failure(response.status, await refusal(response));
    return await read(response);
  } catch (error) {
    if (error instanceof Failure) throw error;
    const late = ["TimeoutError", "AbortError"].includes(error.name);
    throw new Failure(0, late ? `The daemon did not answer within ${seconds} s.` : "The daemon cannot be reached.");
  }
}

/** For a request that reads or writes a whole state or file. */
export const LONG_SECONDS = 3600;

export const ask = (path, options = {}) => request(path, options, (response) => response.json());
export const askForFile = (path, options) => request(path, options, (response) => response.blob());
