import { Button, type ButtonProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";
import type { Ref } from "react";

function AnchorButton(props: ButtonProps & { ref?: Ref<HTMLAnchorElement> }) {
  return <Button component="a" td="none" {...props} />;
}

/** A typed router link that looks like a button. */
export const ButtonLink = createLink(AnchorButton);
