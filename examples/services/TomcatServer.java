import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Tomcat, with the routes of `Service.answer`. */
public class TomcatServer extends HttpServlet {
    public static void main(String[] args) throws Exception {
        serve(new TomcatServer(), 200);
    }

    static void serve(HttpServlet servlet, int threads) throws Exception {
        Service.serveUntilInputEnds(start(servlet, threads).getConnector().getLocalPort());
    }

    static Tomcat start(HttpServlet servlet, int threads) throws Exception {
        java.util.logging.LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("maxThreads", "" + threads);
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        tomcat.getConnector().addUpgradeProtocol(new org.apache.coyote.http2.Http2Protocol());
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "all", servlet).setAsyncSupported(true);
        context.addServletMappingDecoded("/*", "all");
        tomcat.start();
        return tomcat;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        AsyncContext later = request.getRequestURI().startsWith("/later") ? request.startAsync() : null;
        Service.answer(request.getRequestURI(), () -> {
            response.getWriter().print("ok");
            if (later != null) later.complete();
            return null;
        });
    }
}
