import { api } from "/static/scripts/shell.js";
import { pause } from "./dom.js";

const ENDED = ["finished", "failed", "cancelled"];
const SLOWEST_LOOK = 1000;

/** Ask at `url` until its job has ended, and return the last answer. */
export async function followJob(url, onWait) {
  for (let wait = 60; ; wait = Math.min(wait * 1.3, SLOWEST_LOOK)) {
    await pause(wait);

    // The job goes on while the server or its database restarts, so only a refusal ends the wait.
    const job = await api("GET", url).catch((error) => {
      if (!["unreachable", "unavailable"].includes(error.reply?.code)) throw error;
    });
    if (job && ENDED.includes(job.state)) return job;
    if (job) onWait(job);
  }
}
