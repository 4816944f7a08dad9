import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

/** Opens a commit's details over whichever page or tab is showing. */
export function CommitLink({ id, children }: { id: string; children?: ReactNode }) {
  return (
    <Link to="." search={(search) => ({ ...search, commit: id })} resetScroll={false}>
      {children ?? <code className="link figure">{id}</code>}
    </Link>
  );
}
