// Files that are dropped on the page. They count anywhere, since a browser would leave the page for one that misses.

import { byId } from "../dom.js";

/** `open` gets the file, unless the dialog of an update takes it as a day to learn from. */
export function takeDrops(open) {
  onFiles("dragover", () => highlight(true));
  onFiles("dragleave", () => highlight(false));
  onFiles("drop", (files) => {
    highlight(false);
    if (byId("update-dialog").open) {
      byId("update").elements.days.files = files;
    } else {
      byId("reading-dialog").close();
      byId("plan").scrollIntoView({ block: "nearest" });
      open(files[0]);
    }
  });
}

const highlight = (isOver) => byId("plan").classList.toggle("dragging", isOver);

function onFiles(name, handle) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event.dataTransfer.files);
  });
}
