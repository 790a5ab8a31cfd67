// Files that are dropped on the page. They count anywhere, since a browser would leave the page for one that misses.

import { byId } from "../dom.js";
import { swapFile } from "../reading/dialog.js";
import { openRecording } from "../site/recording.js";

const SECTIONS = ["plan", "site"];

/** `open` gets the file, unless it lands on the site's page as driven days, or an open dialog takes it. */
export function takeDrops(open) {
  onFiles("dragover", (_, section) => highlight(section));
  onFiles("dragleave", () => highlight(null));
  onFiles("drop", (files, section) => {
    highlight(null);
    if (byId("update-dialog").open) byId("update").elements.days.files = files;
    else if (byId("reading-dialog").open) swapFile(files[0]);
    else if (section === "site" || byId("record-dialog").open) openRecording(files[0]);
    else {
      byId("day-dialog").close();
      byId("plan").scrollIntoView({ block: "nearest" });
      open(files[0]);
    }
  });
}

const highlight = (section) => SECTIONS.forEach((id) => byId(id).classList.toggle("dragging", id === section));

function onFiles(name, handle) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event.dataTransfer.files, byId("site").contains(event.target) ? "site" : "plan");
  });
}
