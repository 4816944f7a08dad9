import { administration } from "./administration";
import { common } from "./common";
import { costs } from "./costs";
import { tables } from "./tables";

export const zh = { ...common, ...costs, ...tables, ...administration };
