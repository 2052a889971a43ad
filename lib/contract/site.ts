/** The request header in which the web process passes the installation's settings to the pages, as URI-encoded JSON. */
export const SITE_HEADER = "x-hookhaul-site";

export interface Site {
  name: string;
  logoUrl?: string;
  color?: string;
  /** What to call the OpenID Connect provider, if there is one. */
  singleSignOn?: string;
  sendsMail?: boolean;
  /** The origins that may show the portal in an iframe. */
  embedOrigins: string[];
}

/** The redirect after sign-in: the requested page, if it is a Hookhaul page. */
export const pageAfterSignIn = (requested: string | null | undefined) =>
  /^\/(portal|admin|docs)([/?][!-~]{0,2000})?$/.exec(requested ?? "")?.[0] ?? "/";
