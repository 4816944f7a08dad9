import type { Rule, RuleDraft, Subject } from "./queries";

export type Draft = RuleDraft & { subject: Subject };

export function draftOf({ id: _, team, ...rule }: Rule): Draft {
  return { ...rule, team_id: team?.id, team_from_property: !team };
}

/** Whether the server would take it, so that a half-typed rule is not previewed. */
export function isComplete(draft: Draft): boolean {
  const has = (pattern?: string) => /[^\s,]/.test(pattern ?? "");
  const { catalog, namespace, name, property, value, writer, from, to } = draft;
  return (
    [catalog, namespace, name, property, writer].some(has) &&
    (has(property) || !(draft.team_from_property || has(value))) &&
    Boolean(draft.team_from_property || draft.team_id) &&
    [from, to].every((day) => !day || /^(199|2[01]\d)\d-/.test(day)) &&
    !(from && to && from >= to)
  );
}
