import { Group, Stack, Text, Title } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { Scan, TableDetail } from "@/api/types";
import { ButtonLink } from "@/components/ButtonLink";
import { ClassLabel } from "@/components/ClassBar";
import { CopyIcon, Fact, Facts } from "@/components/Facts";
import { Bytes } from "@/components/Figures";
import { SidePanel } from "@/components/SidePanel";
import { useTableSearch } from "@/features/table/route";
import { useFormat } from "@/format/format";
import type { FindingName } from "./findings";

export function FindingDrawer({ table, scan }: { table: TableDetail; scan: Scan }) {
  const { t } = useTranslation();
  const [{ finding }, update] = useTableSearch();
  return (
    <SidePanel
      title={finding ? t(`scan.finding.${finding}.name`) : ""}
      opened={finding !== undefined}
      onClose={() => update({ finding: undefined })}
    >
      {finding && <Details table={table} scan={scan} name={finding} />}
    </SidePanel>
  );
}

function Details({ table, scan, name }: { table: TableDetail; scan: Scan; name: FindingName }) {
  const { t } = useTranslation();
  const format = useFormat();
  const { files, bytes, live_files, live_bytes, examples } = scan[name];
  // With one folder listed, it goes without saying.
  const root = scan.folders.length === 1 ? `${scan.folders[0]}/` : "";
  const shorten = (path: string) => (path.startsWith(root) ? path.slice(root.length) : path);
  const amount = (count: number, size: number) =>
    t("scan.amount", { count, size: format.bytes(size) });
  return (
    <>
      <Text>
        {t(`scan.finding.${name}.about`)} {t(`scan.finding.${name}.advice`)}
      </Text>
      <Facts>
        <Fact label={t("scan.found")}>{amount(files, bytes)}</Fact>
        {live_files > 0 && (
          <Fact label={<ClassLabel name="live" />}>{amount(live_files, live_bytes)}</Fact>
        )}
      </Facts>
      {name === "orphans" && (
        <Group gap={8}>
          <ButtonLink
            variant="default"
            to="/tables/$tableId"
            params={{ tableId: table.id }}
            search={{ tab: "files", class: "orphan", sort: "bytes" }}
            resetScroll={false}
          >
            {t("scan.allOrphans")}
          </ButtonLink>
        </Group>
      )}
      {files > 0 && (
        <Stack gap={10}>
          <Title order={3} size="sm">
            {files > examples.length ? t("scan.largest") : t("table.tabs.files")}
          </Title>
          {examples.length === 0 && <Text c="dimmed">{t("scan.noExamples")}</Text>}
          {examples.map((file) => (
            <div key={file.path}>
              <div className="wrap" title={file.path}>
                <code>{shorten(file.path)}</code> <CopyIcon value={file.path} />
              </div>
              <Group gap={10} className="dimmed">
                {file.class && name !== "orphans" && <ClassLabel name={file.class} />}
                {file.stored_bytes === undefined || file.recorded_bytes === undefined ? (
                  <Bytes value={file.bytes} />
                ) : (
                  t("scan.sizes", { stored: file.stored_bytes, recorded: file.recorded_bytes })
                )}
              </Group>
            </div>
          ))}
        </Stack>
      )}
    </>
  );
}
