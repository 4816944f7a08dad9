import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;

/** Serves Apache Iceberg's own REST catalog on loopback. Arguments: port, folder, token, client secret. */
public class RestServer {
  public static void main(String[] args) throws Exception {
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("reference", Map.of(
        "uri", "jdbc:sqlite:" + args[1] + "/catalog.db",
        "warehouse", "file://" + args[1] + "/warehouse",
        "jdbc.schema-version", "V1"));

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new RESTCatalogServlet(new Guarded(catalog, args[2], args[3]))), "/*");
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    // Jetty would refuse names with an encoded slash or percent sign.
    server.getConnectors()[0].getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration().setUriCompliance(UriCompliance.LEGACY);
    server.setHandler(context);
    server.start();
    server.join();
  }

  /** Iceberg's adapter issues tokens but checks none. This adds the check and nothing else. */
  static class Guarded extends RESTCatalogAdapter {
    private final Set<String> authorizations = ConcurrentHashMap.newKeySet();
    private final String clientSecret;

    Guarded(Catalog catalog, String token, String clientSecret) {
      super(catalog);
      this.authorizations.add("Bearer " + token);
      this.clientSecret = clientSecret;
    }

    @Override
    protected <T extends RESTResponse> T execute(
        HTTPRequest request, Class<T> type, Consumer<ErrorResponse> errors, Consumer<Map<String, String>> headers) {
      boolean allowed = request.body() instanceof Map<?, ?> form
          ? clientSecret.equals(form.get("client_secret"))
          : request.headers().entries("Authorization").stream().anyMatch(h -> authorizations.contains(h.value()));
      if (!allowed) {
        errors.accept(ErrorResponse.builder()
            .responseCode(401).withType("NotAuthorizedException").withMessage("Not authorized").build());
        throw new RESTException("Not authorized");
      }
      T response = super.execute(request, type, errors, headers);
      if (response instanceof OAuthTokenResponse issued) {
        authorizations.add("Bearer " + issued.token());
      }
      return response;
    }
  }
}
