import createClient from "openapi-fetch";
import { ApiError } from "./errors";
import type { paths } from "./schema";
import type { Problem } from "./types";

// The session is an HttpOnly cookie. The server accepts it for writes only beside this header,
// which no other site can set.
export const api = createClient<paths>({
  baseUrl: "/api/v1",
  headers: { "X-Lakehouse-CSRF": "1" },
});

interface Answer<Data> {
  data?: Data;
  error?: Problem;
  response: Response;
}

/** The body of a call's answer. Every failure becomes an ApiError. */
export async function unwrap<Data>(call: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await call.catch(() => {
    throw new ApiError(0);
  });
  // A proxy's error page is not a Problem, whatever the types say.
  if (!response.ok) throw new ApiError(response.status, error?.code ? error : undefined);
  return data as Data;
}
