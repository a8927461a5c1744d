// A request that may be repeated is tried until the server answers it.

import { NoAnswer } from "./api.js";

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 15000;

export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** `notice` shows for as long as there is no answer. */
export async function patiently(request, notice) {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      const reply = await request();
      notice.hidden = true;
      return reply;
    } catch (error) {
      notice.hidden = !(error instanceof NoAnswer);
      if (notice.hidden) throw error;
      await pause(Math.max(waitMs, error.retryAfterMs));
    }
  }
}
