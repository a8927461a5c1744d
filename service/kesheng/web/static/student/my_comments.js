// The comments that this phone keeps, or the one whose receipt is in the link.

import { Card } from "./card.js";
import { pageStarted } from "./dom.js";
import { Outbox } from "./outbox.js";
import { OWN } from "./storage.js";

const linkedReceipt = () => new URLSearchParams(location.hash.slice(1)).get("receipt");
const receipt = linkedReceipt();

addEventListener("hashchange", () => linkedReceipt() && location.reload());
document.querySelector(".language").hash = location.hash;

// A link may be opened on anyone's computer, so its receipt is not left there.
Outbox.open(receipt ? "kesheng-link" : OWN).then((outbox) => {
  const parcels = receipt ? [outbox.add({ receipt })] : outbox.parcels;
  for (const parcel of parcels) {
    const card = new Card(parcel);
    card.thread.onreply = () => card.list.prepend(card.root);
  }
  document.getElementById("none").hidden = parcels.length > 0;
  pageStarted();
});
