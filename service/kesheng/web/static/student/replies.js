// Marks the link to "My comments" while the school has a reply that this phone has not shown.

import { readComment } from "./api.js";
import { OWN, Storage } from "./storage.js";
import { replyCount } from "./thread.js";

Storage.open(OWN).then(async (storage) => {
  const lesson = document.getElementById("lesson");
  for (const { receipt, repliesSeen, lessonCode } of await storage.all()) {
    const isOnThisPage = lesson && lesson.dataset.code === lessonCode;
    if (repliesSeen === undefined || isOnThisPage) continue;
    const view = await readComment(receipt).catch(() => ({}));
    if (replyCount(view.case) > repliesSeen) document.getElementById("unread").hidden = false;
  }
});
