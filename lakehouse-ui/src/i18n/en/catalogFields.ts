export const catalogFields = {
  restUri: {
    label: "Address",
    help: "The server's base address, without /v1.",
  },
  restWarehouse: {
    label: "Warehouse",
    help: "Its name or location, if the server asks for one.",
  },
  token: {
    label: "Bearer token",
    help: "Stored encrypted, and never shown again.",
  },
  credential: {
    label: "OAuth2 credential",
    help: "Written as client-id:client-secret.",
  },
  oauthServer: {
    label: "OAuth2 token address",
    help: "Empty if the catalog issues its own tokens.",
  },
  scope: {
    label: "OAuth2 scope",
    help: "Empty for the default, catalog.",
  },
  sqlUri: {
    label: "Database address",
    help: "A JDBC or an SQLAlchemy URL.",
  },
  catalogName: {
    label: "Name in the database",
    help: "What the engines call this catalog, if not the name above.",
  },
  warehouse: {
    label: "Warehouse",
    help: "The folder that holds the namespaces: a path on the server's machine, or in any store.",
  },
  locations: {
    label: "Table locations",
    help: "One folder or metadata file a line, with an optional name.",
  },
  tablesWarehouse: {
    label: "Folder to search",
    help: "Every table found under it is collected too.",
  },
  endpoint: {
    label: "Endpoint",
    help: "Empty for Amazon S3.",
  },
  region: {
    label: "Region",
    help: "The bucket's region.",
  },
  accessKey: {
    label: "Access key ID",
    help: "A key that can read and list is enough.",
  },
  secretKey: {
    label: "Secret access key",
    help: "Stored encrypted, and never shown again.",
  },
  signingRegion: {
    label: "Signing region",
    help: "The region of the catalog's service.",
  },
  signingName: {
    label: "Service name",
    help: "glue, s3tables, or empty for execute-api.",
  },
  vended: {
    label: "Always use the catalog's storage credentials",
    help: "Otherwise it is asked for them only if none are set below.",
  },
  instance: {
    label: "Use this machine's cloud identity",
    help: "Tried when the server's environment has no credentials.",
  },
  hiveUri: {
    label: "Metastore addresses",
    help: "Separated by commas. The next is tried when one is down.",
  },
  hiveConf: {
    label: "Hive's settings folder",
    help: "Holds hive-site.xml, which can name the addresses instead.",
  },
  keytab: {
    label: "Keytab",
    help: "A file on the server's machine.",
  },
  principal: {
    label: "Principal",
    help: "Whom to sign in as.",
  },
  krb5: {
    label: "Kerberos settings file",
    help: "Empty for /etc/krb5.conf.",
  },
  metastorePrincipal: {
    label: "Metastore's principal",
    help: "Unless hive-site.xml has it.",
  },
  glueRegion: {
    label: "Region",
    help: "Where the catalog is.",
  },
  glueId: {
    label: "Catalog ID",
    help: "Empty for the account's own.",
  },
  glueEndpoint: {
    label: "Glue endpoint",
    help: "Empty for Amazon's.",
  },
  role: {
    label: "Role to assume",
    help: "Its ARN.",
  },
  externalId: {
    label: "External ID",
    help: "If the role asks for one.",
  },
  roleKey: {
    label: "Access key ID",
    help: "Empty to assume the role as the server.",
  },
  sqliteUri: {
    label: "Database address",
    help: "A file on the server's machine.",
  },
  databaseUser: {
    label: "User",
    help: "One that may only read is enough.",
  },
  databasePassword: {
    label: "Password",
    help: "Stored encrypted.",
  },
  engineWarehouse: {
    label: "Warehouse",
    help: "Only for the engines' settings.",
  },
  addressing: {
    label: "Addressing",
    help: "Where the bucket's name goes.",
  },
  hadoopConf: {
    label: "Hadoop's settings folder",
    help: "Empty for HADOOP_CONF_DIR.",
  },
  hdfsUser: {
    label: "User",
    help: "Whom to read as, without Kerberos.",
  },
  proxyUser: {
    label: "Proxy user",
    help: "Another user to act for.",
  },
  ossEndpoint: {
    label: "Endpoint",
    help: "That of the bucket's region.",
  },
  gcsProject: {
    label: "Project",
    help: "Optional.",
  },
  gcsEndpoint: {
    label: "Endpoint",
    help: "Empty for Google's.",
  },
  gcsKey: {
    label: "Service account key",
    help: "The JSON file's content. Stored encrypted, and never shown again.",
  },
  gcsKeyFile: {
    label: "Service account key file",
    help: "A JSON file on the server's machine.",
  },
  gcsToken: {
    label: "Access token",
    help: "It expires, so it suits only a trial.",
  },
  azureAccount: {
    label: "Storage account",
    help: "Its name alone.",
  },
  azureEndpoint: {
    label: "Endpoint",
    help: "Empty for the one that the tables' paths name.",
  },
  azureKey: {
    label: "Account key",
    help: "Stored encrypted.",
  },
  sas: {
    label: "SAS token",
    help: "One that can read and list is enough.",
  },
  connectionString: {
    label: "Connection string",
    help: "Stored encrypted, and never shown again.",
  },
  azureClient: {
    label: "Client ID",
    help: "The application's.",
  },
  azureSecret: {
    label: "Client secret",
    help: "Stored encrypted.",
  },
  azureTenant: {
    label: "Tenant ID",
    help: "The directory's.",
  },
  limit: {
    label: "Request limit",
    help: "The most at one time.",
  },
} as const;
