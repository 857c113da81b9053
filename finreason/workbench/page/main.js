import { byId } from "./common.js";
import { drawConversation, startConversation } from "./conversation.js";
import { closeEvidence, startEvidence } from "./evidence.js";
import { company, startFilings } from "./filings.js";
import { drawPeers, drawStatements, startTables } from "./tables.js";

const VIEWS = { ask: drawConversation, statements: drawStatements, peers: drawPeers };
let view = "ask";

function draw() {
  closeEvidence();
  for (const button of byId("views").children) {
    button.ariaPressed = button.dataset.view === view;
    button.disabled = !company();
    byId(button.dataset.view).hidden = !company() || button.dataset.view !== view;
  }
  if (company()) VIEWS[view]();
}

for (const button of byId("views").children) button.onclick = () => { view = button.dataset.view; draw(); };
startEvidence();
startConversation();
startTables();
await startFilings(draw);
if (document.activeElement === document.body) byId(company() ? "question" : "add").focus();
