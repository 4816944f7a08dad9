import { Button, FileButton, Group, Modal, Stack, Text } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import type { ImportPreview } from "@/api/types";
import { ImportFindings } from "./ImportFindings";
import { Notice } from "./Notice";
import { Failure } from "./States";

/** The options of an `api.POST` that sends a file's bytes, so that the server sees how it is encoded. */
function uploadOf(content: ArrayBuffer, preview: boolean) {
  return {
    params: { query: { preview } },
    body: "",
    bodySerializer: () => content,
    headers: { "Content-Type": "text/csv" },
  };
}

interface ImportProps {
  /** Which columns the file needs. */
  help: ReactNode;
  /** Such as `(upload) => unwrap(api.POST("/owners/import", upload))`. */
  send: (upload: ReturnType<typeof uploadOf>) => Promise<ImportPreview>;
  /** The header to show for each of the preview's columns. */
  headers?: Record<string, string>;
  onClose: () => void;
}

/** Choose a CSV file, see what it would do, and import all of it or nothing. */
export function ImportDialog(props: ImportProps & { title: string; opened: boolean }) {
  const { title, opened, ...rest } = props;
  const { t } = useTranslation();
  return (
    <Modal
      opened={opened}
      onClose={props.onClose}
      size={860}
      title={title}
      transitionProps={{ exitDuration: 0 }}
      closeButtonProps={{ "aria-label": t("action.close") }}
    >
      <Steps {...rest} />
    </Modal>
  );
}

function Steps({ help, send, headers, onClose }: ImportProps) {
  const { t } = useTranslation();
  const queryClient = useQueryClient();
  const forgetFile = useRef<() => void>(null);
  const check = useMutation({
    // The bytes are kept, so that what is imported is what was previewed.
    mutationFn: async (file: File) => {
      const content = await file.arrayBuffer();
      return { content, preview: await send(uploadOf(content, true)) };
    },
    gcTime: 0,
  });
  const apply = useMutation({
    mutationFn: (content: ArrayBuffer) => send(uploadOf(content, false)),
    onSuccess: () => queryClient.invalidateQueries(),
    gcTime: 0,
  });
  const choose = (file: File | null | undefined) => {
    if (!file) return;
    // Or choosing the same file again, after mending it, would do nothing.
    forgetFile.current?.();
    apply.reset();
    check.mutate(file);
  };

  if (apply.data) {
    return (
      <Stack gap={12}>
        <Notice
          tone="good"
          title={t("import.done", { count: apply.data.added + apply.data.changed })}
        />
        <Group justify="end">
          <Button autoFocus onClick={onClose}>
            {t("action.close")}
          </Button>
        </Group>
      </Stack>
    );
  }
  const checked = check.data;
  const changes =
    checked?.preview.error_count === 0 ? checked.preview.added + checked.preview.changed : 0;
  const error = check.error ?? apply.error;
  return (
    <Stack
      gap={12}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        choose(event.dataTransfer.files[0]);
      }}
    >
      <div className="dimmed">{help}</div>
      <Group gap={10}>
        <FileButton onChange={choose} resetRef={forgetFile}>
          {(props) => (
            <Button
              variant="default"
              data-autofocus
              leftSection={<FileUp size={13} />}
              loading={check.isPending}
              {...props}
            >
              {t("import.choose")}
            </Button>
          )}
        </FileButton>
        <Text size="xs" c="dimmed" className="wrap">
          {check.variables
            ? [check.variables.name, checked?.preview.encoding].filter(Boolean).join(" · ")
            : t("import.drop")}
        </Text>
      </Group>
      {error && <Failure error={error} />}
      {checked && <ImportFindings preview={checked.preview} headers={headers} />}
      <Group justify="end" gap={8}>
        <Button variant="default" onClick={onClose}>
          {t("action.cancel")}
        </Button>
        <Button
          disabled={changes === 0}
          loading={apply.isPending}
          onClick={() => checked && apply.mutate(checked.content)}
        >
          {changes > 0 ? t("import.apply", { count: changes }) : t("import.open")}
        </Button>
      </Group>
    </Stack>
  );
}
