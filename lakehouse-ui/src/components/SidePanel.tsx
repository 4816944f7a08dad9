import { Drawer, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

interface SidePanelProps {
  title: string;
  opened: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The details of a list's selected row. */
export function SidePanel({ title, opened, onClose, children }: SidePanelProps) {
  const { t } = useTranslation();
  return (
    <Drawer
      opened={opened}
      onClose={onClose}
      position="right"
      size={560}
      title={title}
      overlayProps={{ backgroundOpacity: 0.25 }}
      transitionProps={{ duration: 120, exitDuration: 0 }}
      closeButtonProps={{ "aria-label": t("action.close") }}
    >
      <Stack gap={16}>{children}</Stack>
    </Drawer>
  );
}
