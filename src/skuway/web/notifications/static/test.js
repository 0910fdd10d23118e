// Says how the test message fared on each channel.

import { _, toast } from "/static/scripts/shell.js";

document.getElementById("send-test")?.addEventListener("api:done", ({ detail: results }) => {
  for (const { destination, error } of results) {
    if (error) toast(error, "bad");
    else toast(_("The test reached %(destination)s.", { destination }));
  }
});
