import { administration } from "./administration";
import { catalogs } from "./catalogs";
import { common } from "./common";
import { costs } from "./costs";
import { engines } from "./engines";
import { tables } from "./tables";
import { views } from "./views";

export const zh = {
  ...common,
  ...costs,
  ...tables,
  ...views,
  ...administration,
  ...catalogs,
  ...engines,
};
