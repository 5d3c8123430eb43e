import org.eclipse.jetty.servlet.*;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.mvc.method.annotation.*;

/** Spring MVC in Jetty, with the routes of `Service.answer` as templates. */
@Controller
public class SpringServer {
    public static void main(String[] args) throws Exception {
        GenericWebApplicationContext beans = new GenericWebApplicationContext();
        beans.getBeanFactory().registerSingleton("routes", new SpringServer());
        beans.registerBeanDefinition("adapter", new RootBeanDefinition(RequestMappingHandlerAdapter.class));
        beans.registerBeanDefinition("mapping", new RootBeanDefinition(RequestMappingHandlerMapping.class));
        ServletHolder servlet = new ServletHolder(new DispatcherServlet(beans));
        servlet.setAsyncSupported(true);
        servlet.setInitOrder(0);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(servlet, "/*");
        JettyServer.serve(context);
    }

    @RequestMapping("/now/{item}")
    @ResponseBody
    public String now() {
        return "ok";
    }

    @RequestMapping("/later/{item}")
    @ResponseBody
    public DeferredResult<String> later() {
        DeferredResult<String> result = new DeferredResult<>();
        Service.answer("/later", () -> result.setResult("ok"));
        return result;
    }
}
