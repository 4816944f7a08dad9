import { Button, FileButton, Group, Modal, Radio, Stack, Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ClipboardPaste } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { SparkImport as Found } from "@/api/types";
import { Notice } from "@/components/Notice";
import { Failure } from "@/components/States";
import classes from "./CatalogForm.module.css";
import { type Imported, Skipped } from "./ImportReport";

const example = `spark.sql.catalog.prod       org.apache.iceberg.spark.SparkCatalog
spark.sql.catalog.prod.type  hive
spark.sql.catalog.prod.uri   thrift://metastore:9083`;

interface SparkImportProps {
  onImport: (imported: Imported) => void;
}

export function SparkImport({ onImport }: SparkImportProps) {
  const { t } = useTranslation();
  const [opened, setOpened] = useState(false);
  const close = () => setOpened(false);
  return (
    <Group gap={10}>
      <Button
        variant="default"
        leftSection={<ClipboardPaste size={13} />}
        onClick={() => setOpened(true)}
      >
        {t("catalog.paste.open")}
      </Button>
      <Text size="xs" c="dimmed">
        {t("catalog.paste.about")}
      </Text>
      <Modal
        opened={opened}
        onClose={close}
        size={720}
        title={t("catalog.paste.open")}
        transitionProps={{ exitDuration: 0 }}
        closeButtonProps={{ "aria-label": t("action.close") }}
      >
        <Reader
          onImport={(imported) => {
            close();
            onImport(imported);
          }}
        />
      </Modal>
    </Group>
  );
}

/** The pasted text goes when the dialog closes. */
function Reader({ onImport }: SparkImportProps) {
  const { t } = useTranslation();
  const [text, setText] = useState("");
  const read = useMutation({
    // A file goes as its bytes, so that the server sees how it is encoded.
    mutationFn: (content: string | File) =>
      unwrap(
        api.POST("/catalogs/from-spark", {
          body: "",
          bodySerializer: () => content,
          headers: { "Content-Type": "text/plain" },
        }),
      ),
    gcTime: 0,
    onSuccess: ({ catalogs: [catalog, ...others], skipped }) => {
      if (catalog && others.length === 0) onImport({ catalog, skipped });
    },
  });
  if (read.data && read.data.catalogs.length > 1) {
    return <Picker found={read.data} onBack={read.reset} onImport={onImport} />;
  }
  return (
    <Stack gap={12}>
      <Textarea
        data-autofocus
        label={t("catalog.paste.label")}
        description={t("catalog.paste.help")}
        placeholder={example}
        rows={12}
        resize="vertical"
        wrap="off"
        spellCheck={false}
        autoComplete="off"
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
        value={text}
        onChange={(event) => {
          read.reset();
          setText(event.currentTarget.value);
        }}
      />
      {read.error && <Failure error={read.error} />}
      {read.data?.catalogs.length === 0 && (
        <Notice tone="warning" title={t("catalog.paste.nothing")}>
          <Skipped skipped={read.data.skipped} />
        </Notice>
      )}
      <Group justify="space-between" gap={8}>
        <FileButton onChange={(file) => file && read.mutate(file)}>
          {(props) => (
            <Button variant="default" {...props}>
              {t("catalog.paste.file")}
            </Button>
          )}
        </FileButton>
        <Button disabled={!text.trim()} loading={read.isPending} onClick={() => read.mutate(text)}>
          {t("catalog.paste.fill")}
        </Button>
      </Group>
    </Stack>
  );
}

function Picker({
  found,
  onBack,
  onImport,
}: SparkImportProps & { found: Found; onBack: () => void }) {
  const { t } = useTranslation();
  const { catalogs, skipped } = found;
  const [catalog, setCatalog] = useState(catalogs[0]);
  return (
    <Stack gap={12}>
      <Radio.Group
        label={t("catalog.paste.which", { total: catalogs.length })}
        value={catalog?.name}
        onChange={(chosen) => setCatalog(catalogs.find(({ name }) => name === chosen))}
      >
        <Stack gap={6} mt={6}>
          {catalogs.map(({ name, type, properties }, place) => (
            <Radio.Card key={name} value={name} className={classes.type} autoFocus={place === 0}>
              <span className="strong wrap">{name}</span>{" "}
              <Text span size="xs" c="dimmed" className="wrap">
                {[t(`catalog.types.${type}.name`), properties.warehouse]
                  .filter(Boolean)
                  .join(" · ")}
              </Text>
            </Radio.Card>
          ))}
        </Stack>
      </Radio.Group>
      <Skipped skipped={skipped} />
      <Group justify="end" gap={8}>
        <Button variant="default" onClick={onBack}>
          {t("action.back")}
        </Button>
        <Button onClick={() => catalog && onImport({ catalog, skipped: [] })}>
          {t("catalog.paste.fill")}
        </Button>
      </Group>
    </Stack>
  );
}
