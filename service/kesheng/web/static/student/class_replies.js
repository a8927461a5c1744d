// The teacher's replies to the whole class, on a comment's card.

import { fromTemplate, part, write } from "./dom.js";

export function showClassReplies(card, replies = []) {
  const section = part(card, "class-replies");
  const list = section.lastElementChild;
  section.hidden = !replies.length;
  while (list.children.length > replies.length) list.lastElementChild.remove();
  replies.forEach((reply, index) => {
    const item =
      list.children[index] || list.appendChild(fromTemplate(section.querySelector("template")));
    for (const words of item.querySelectorAll("[data-said]")) {
      write(words, reply[words.dataset.said]);
      words.parentNode.hidden = !words.textContent;
    }
  });
}
