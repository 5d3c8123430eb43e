import java.net.InetSocketAddress;
import javax.servlet.AsyncContext;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** A handler of Jetty's, with the routes of `Service.answer`. */
public class JettyServer extends AbstractHandler {
    public static void main(String[] args) throws Exception {
        serve(new JettyServer());
    }

    static void serve(Handler handler) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(handler);
        server.start();
        Service.serveUntilInputEnds(((ServerConnector) server.getConnectors()[0]).getLocalPort());
    }

    @Override
    public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response) {
        base.setHandled(true);
        AsyncContext later = path.startsWith("/later") ? request.startAsync() : null;
        Service.answer(path, () -> {
            response.getWriter().print("ok");
            if (later != null) later.complete();
            return null;
        });
    }
}
