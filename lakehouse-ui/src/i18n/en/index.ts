import { administration } from "./administration";
import { common } from "./common";
import { costs } from "./costs";
import { tables } from "./tables";

export const en = { ...common, ...costs, ...tables, ...administration };
