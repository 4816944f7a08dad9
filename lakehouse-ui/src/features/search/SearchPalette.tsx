import "@mantine/spotlight/styles.css";
import { Box, Group, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Spotlight } from "@mantine/spotlight";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Columns3, type LucideIcon, PenLine, Search, Table2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { Match } from "@/api/types";
import { destinations } from "@/app/destinations";
import { Failure } from "@/components/States";
import { namespacePath, tablePath } from "@/format/names";

export { spotlight } from "@mantine/spotlight";

const icons = { table: Table2, column: Columns3, writer: PenLine };

export function SearchPalette() {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed.trim(), 120);
  const search = useQuery({
    queryKey: ["search", q],
    enabled: q !== "",
    queryFn: () => unwrap(api.GET("/search", { params: { query: { q, limit: 20 } } })),
  });
  const settled = q === typed.trim() && !search.isLoading;
  const matches = settled ? (search.data?.items ?? []) : [];
  const pages = destinations.filter(({ name }) =>
    t(`nav.${name}`).toLowerCase().includes(typed.trim().toLowerCase()),
  );

  const open = ({ kind, name, table, writer }: Match) => {
    if (writer) return navigate({ to: "/writers/$writerId", params: { writerId: writer.id } });
    if (!table) return;
    return navigate({
      to: "/tables/$tableId",
      params: { tableId: table.id },
      search: kind === "column" ? { tab: "schema", q: name } : {},
      hash: kind === "column" ? "table-tabs" : undefined,
    });
  };
  const placeOf = ({ kind, table, writer }: Match) =>
    table ? (kind === "table" ? namespacePath(table) : tablePath(table)) : writer?.engine;

  return (
    <Spotlight.Root
      query={typed}
      onQueryChange={setTyped}
      shortcut="mod + K"
      tagsToIgnore={[]}
      scrollable
      maxHeight={400}
    >
      <Spotlight.Search
        size="md"
        maxLength={200}
        aria-label={t("search.title")}
        placeholder={t("search.placeholder")}
        leftSection={<Search size={16} />}
      />
      <Spotlight.ActionsList>
        {matches.map((match) => (
          <Result
            key={JSON.stringify([match.kind, match.name, match.table?.id, match.writer?.id])}
            icon={icons[match.kind]}
            name={match.name}
            place={placeOf(match)}
            kind={t(`search.kinds.${match.kind}`)}
            onClick={() => open(match)}
          />
        ))}
        {pages.map(({ to, name, icon }) => (
          <Result
            key={to}
            icon={icon}
            name={t(`nav.${name}`)}
            kind={t("search.kinds.page")}
            onClick={() => navigate({ to })}
          />
        ))}
        {search.error ? (
          <Box p={8}>
            <Failure error={search.error} onRetry={() => search.refetch()} />
          </Box>
        ) : (
          matches.length + pages.length === 0 && (
            <Spotlight.Empty>{settled ? t("search.nothing") : t("state.loading")}</Spotlight.Empty>
          )
        )}
      </Spotlight.ActionsList>
    </Spotlight.Root>
  );
}

interface ResultProps {
  icon: LucideIcon;
  name: string;
  place?: string;
  kind: string;
  onClick: () => void;
}

function Result({ icon: Icon, name, place, kind, onClick }: ResultProps) {
  return (
    <Spotlight.Action onClick={onClick}>
      <Group gap={10} wrap="nowrap" w="100%">
        <Icon size={15} />
        <Text span fw={500} truncate>
          {name}
        </Text>
        <Text span size="xs" truncate flex={1} opacity={0.8}>
          {place}
        </Text>
        <Text span size="xs" opacity={0.8}>
          {kind}
        </Text>
      </Group>
    </Spotlight.Action>
  );
}
