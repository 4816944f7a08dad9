import { Button, Group, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, useRouter } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { hasCode } from "@/api/errors";
import { Preferences } from "@/app/Preferences";
import { Notice } from "@/components/Notice";
import { Panel } from "@/components/Panel";
import { SecretInput } from "@/components/SecretInput";
import { Failure } from "@/components/States";

const route = getRouteApi("/sign-in");

export function SignInPage() {
  const { t } = useTranslation();
  const { next, reason } = route.useSearch();
  const router = useRouter();
  const queryClient = useQueryClient();
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const signIn = useMutation({
    mutationFn: () =>
      unwrap(api.POST("/auth/login", { body: { username: username.trim(), password } })),
    onSuccess: () => router.navigate({ href: next ?? "/", replace: true }),
  });
  useDocumentTitle(`${t("signIn.title")} · ${t("app.name")}`);
  // Whoever signs in next must not see what the last user loaded.
  useEffect(() => queryClient.removeQueries(), [queryClient]);

  return (
    <Stack component="main" maw={380} mx="auto" px="md" pt="14vh" gap={20}>
      <Stack align="center" gap={6}>
        <img src="/favicon.svg" alt="" width={44} height={44} />
        <Title order={1} size="1.25rem" mt={6}>
          {t("app.name")}
        </Title>
        <Text c="dimmed" ta="center">
          {t("signIn.tagline")}
        </Text>
      </Stack>
      <Panel flush>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          <Stack p={20} gap={14}>
            {reason && signIn.isIdle && (
              <Notice tone="accent" title={t("signIn.expired")}>
                {t("signIn.expiredAdvice")}
              </Notice>
            )}
            {hasCode(signIn.error, "wrong_credentials") ? (
              <Notice tone="danger" title={t("error.code.wrong_credentials")} />
            ) : (
              signIn.error && <Failure error={signIn.error} />
            )}
            <TextInput
              label={t("signIn.username")}
              autoComplete="username"
              autoCapitalize="none"
              autoFocus
              required
              withAsterisk={false}
              value={username}
              onChange={(event) => setUsername(event.currentTarget.value)}
            />
            <SecretInput
              label={t("signIn.password")}
              autoComplete="current-password"
              required
              withAsterisk={false}
              value={password}
              onChange={(event) => setPassword(event.currentTarget.value)}
            />
            <Button type="submit" size="sm" mt={4} loading={signIn.isPending}>
              {t("signIn.title")}
            </Button>
          </Stack>
        </form>
      </Panel>
      <Text size="xs" c="dimmed" ta="center">
        {t("signIn.firstTime")}
      </Text>
      <Group justify="center" gap={4}>
        <Preferences />
      </Group>
    </Stack>
  );
}
