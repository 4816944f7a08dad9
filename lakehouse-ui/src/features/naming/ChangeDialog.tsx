import { Button, Group, Modal, Stack } from "@mantine/core";
import { hashKey, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { fieldErrors } from "@/api/errors";
import { Failure, Loading } from "@/components/States";
import { Effects } from "./Effects";
import type { Renaming } from "./types";

interface ChangeDialogProps {
  title: string;
  submitLabel: string;
  danger?: boolean;
  /** What the form holds. A preview of anything else is out of date. */
  draft?: unknown;
  send: (preview: boolean) => Promise<Renaming>;
  /** The form, given each field's fault by the last part of its name. Without one, the preview is shown at once. */
  fields?: (errors: Record<string, string>) => ReactNode;
  children?: ReactNode;
  onClose: () => void;
  onDone?: () => Promise<unknown>;
}

/** Any change to the evidence of who wrote what, with what it would move. */
export function ChangeDialog(props: ChangeDialogProps) {
  const { title, submitLabel, danger, send, fields, children, onClose, onDone } = props;
  const { t } = useTranslation();
  const queryClient = useQueryClient();
  const draft = hashKey([props.draft]);
  const [previewed, setPreviewed] = useState<string>();
  const apply = useMutation({
    mutationFn: async (_draft: string) => {
      await send(false);
      await onDone?.();
    },
    onSuccess: () => {
      onClose();
      void queryClient.invalidateQueries({ predicate: ({ meta }) => !meta?.preview });
    },
  });
  const preview = useQuery({
    queryKey: ["naming", "preview", title, draft],
    queryFn: () => send(true),
    enabled: !fields || previewed === draft,
    meta: { preview: true },
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const error = (apply.variables === draft ? apply.error : null) ?? preview.error;
  const errors = Object.fromEntries(
    Object.entries(fieldErrors(error)).map(([at, message]) => [at.replace(/.*\./, ""), message]),
  );

  return (
    <Modal
      opened
      onClose={onClose}
      size={720}
      title={title}
      closeButtonProps={{ "aria-label": t("action.close") }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          apply.mutate(draft);
        }}
      >
        <Stack gap={12}>
          {children && <div className="wrap">{children}</div>}
          {fields?.(errors)}
          {error && !(fields && Object.keys(errors).length > 0) && <Failure error={error} />}
          {preview.isLoading && <Loading height={90} />}
          {preview.data && <Effects renaming={preview.data} />}
          <Group justify="end" gap={8}>
            <Button variant="default" onClick={onClose}>
              {t("action.cancel")}
            </Button>
            {fields && (
              <Button
                variant="default"
                onClick={({ currentTarget }) => {
                  if (!currentTarget.form?.reportValidity()) return;
                  if (previewed === draft) void preview.refetch();
                  setPreviewed(draft);
                }}
              >
                {t("naming.preview")}
              </Button>
            )}
            <Button type="submit" color={danger ? "red.9" : undefined} loading={apply.isPending}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
