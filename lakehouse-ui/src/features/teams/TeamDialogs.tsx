import { TagsInput, Text, TextInput } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { type Team, type TeamDetail, useChange } from "./queries";

/** Creates a team, or changes the one given. */
export function TeamDialog({ team, onClose }: { team?: Team; onClose: () => void }) {
  const { t } = useTranslation();
  const [body, setBody] = useState({ name: team?.name ?? "", aliases: team?.aliases ?? [] });
  const save = useChange(
    () =>
      unwrap(
        team
          ? api.PUT("/teams/{id}", { params: { path: { id: team.id } }, body })
          : api.POST("/teams", { body }),
      ),
    onClose,
  );
  const errors = fieldErrors(save.error);
  const edit = (changes: Partial<typeof body>) => {
    save.reset();
    setBody({ ...body, ...changes });
  };
  return (
    <FormDialog
      title={team ? t("team.edit") : t("team.add")}
      submitLabel={team ? t("action.save") : t("team.create")}
      change={save}
      fields={["name", "aliases"]}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        required
        withAsterisk={false}
        maxLength={100}
        label={t("column.name")}
        description={team && t("team.renameHelp")}
        error={errors.name}
        value={body.name}
        onChange={(event) => edit({ name: event.currentTarget.value })}
      />
      <TagsInput
        label={t("team.aliases")}
        description={t("team.aliasesHelp")}
        error={errors.aliases}
        value={body.aliases}
        onChange={(aliases) => edit({ aliases })}
      />
      {team?.aliases.some((alias) => !body.aliases.includes(alias)) && (
        <Notice tone="warning" title={t("team.aliasRemoved")} />
      )}
    </FormDialog>
  );
}

export function DeleteTeamDialog({ team, onClose }: { team: TeamDetail; onClose: () => void }) {
  const { t, i18n } = useTranslation();
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  const remove = useMutation({
    mutationFn: () => unwrap(api.DELETE("/teams/{id}", { params: { path: { id: team.id } } })),
    onSuccess: async () => {
      // Not refetched at once: this page would ask for the team that is gone.
      await queryClient.invalidateQueries({ refetchType: "none" });
      await navigate({ to: "/teams" });
    },
  });
  const uses = team.used_by.map((use) => t(`team.uses.${use}`));
  return (
    <FormDialog
      title={t("team.deleteTitle", { name: team.name })}
      submitLabel={t("team.delete")}
      danger
      disabled={uses.length > 0}
      change={remove}
      onClose={onClose}
    >
      {uses.length > 0 ? (
        <Notice
          tone="warning"
          title={t("team.inUse", { uses: new Intl.ListFormat(i18n.language).format(uses) })}
        >
          {t("team.inUseAdvice")}
        </Notice>
      ) : (
        <Text>{t("team.unused")}</Text>
      )}
    </FormDialog>
  );
}
