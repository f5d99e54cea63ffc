// Talks to the server. /api/openapi.json describes the shapes below.

import { token } from "./login.js";

/**
 * @typedef {{id: number, path: string, hash: string, width: number, height: number, bytes: number,
 *   format: string, modified: number, taken: string | null, camera: string | null,
 *   offline: boolean}} Picture
 * @typedef {Picture & {rank: number, score: number, similarity: number}} Hit
 * @typedef {{width: number, height: number, colours: {colour: string, share: number}[],
 *   patterns: {bits: number, share: number}[]}} Summary
 * @typedef {{path: string, images: number, offline: boolean}} Followed
 * @typedef {Followed & {id: number}} Folder
 * @typedef {{path: string, reason: string}} Trouble
 * @typedef {{images: number, offline: number, bytes: number, folders: Followed[], methods: string[],
 *   skipped: Trouble[], skipped_count: number, unsupported: Record<string, number>,
 *   damaged: Trouble[], offline_folders: Trouble[]}} Status
 * @typedef {{stage: string | null, done: number, total: number | null, in_bytes: boolean,
 *   note: string | null, error: string | null}} Job
 * @typedef {{revision: number, reports: number, searches: number, marks: number, indexing: Job,
 *   adding_method: Job, finding_copies: Job, moving: Job}} Activity
 * @typedef {{path: string, picture: Picture | null, relation: string, edits: string[],
 *   alignment: number[], marked: boolean, moved_to: string | null, stays: string | null}} Member
 * @typedef {{id: number, reason: string, files: Member[]}} Group
 * @typedef {{searched: boolean, outdated: boolean, ids: number[], holding: {path: string},
 *   groups: Group[]}} Groups
 * @typedef {{method?: string, query?: Record<string, string | number | boolean | null>,
 *   body?: Blob | object, signal?: AbortSignal}} Call
 */

/** A refusal from the server, or a request that did not reach it (status 0). */
export class Failure extends Error {
  /** @param {number} status @param {string} message @param {string | null} help */
  constructor(status, message, help) {
    super(message);
    this.status = status;
    this.help = help;
  }
}

function unreadable() {
  const help = "Drop one picture, not a folder. If it has changed since, drop it again.";
  throw new Failure(0, "That cannot be read", help);
}

/** @param {string} path @param {Call} call */
async function request(path, { method, query = {}, body, signal }) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const isFile = body instanceof Blob;
  const response = await fetch(`/api/${path}${given.length ? "?" : ""}${search}`, {
    method: method ?? (body ? "POST" : "GET"),
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": isFile ? "application/octet-stream" : "application/json",
    },
    body: isFile ? body : JSON.stringify(body),
    signal,
  }).catch(async (error) => {
    if (signal?.aborted) throw error;
    if (isFile) await body.stream().getReader().read().catch(unreadable);
    throw new Failure(0, "The server does not answer", "Is lookalike serve still running?");
  });
  if (response.ok) return response;
  const { error, help } = await response.json();
  throw new Failure(response.status, error, help);
}

/** @param {string} path @param {Call} call @returns {Promise<any>} */
export async function json(path, call = {}) {
  const response = await request(path, call);
  return response.status === 200 ? response.json() : null;
}

/**
 * An address for an image from the API, which lasts until the signal ends.
 * @param {string} path @param {Call & {signal: AbortSignal}} call
 */
export async function imageAddress(path, call) {
  const blob = await (await request(path, call)).blob();
  call.signal.throwIfAborted();
  const address = URL.createObjectURL(blob);
  // Not at once: an image element may still be reading it.
  call.signal.addEventListener("abort", () => setTimeout(() => URL.revokeObjectURL(address), 2000));
  return address;
}

/** @param {number[]} ids @param {AbortSignal} signal @returns {Promise<Picture[]>} */
export async function pictures(ids, signal) {
  return ids.length ? json("pictures", { query: { ids: ids.join() }, signal }) : [];
}
