import java.io.*;
import javax.xml.transform.*;
import javax.xml.transform.stream.*;

/** Saxon, with two stylesheets. slow: one searches the document for each order's customer. fixed: it uses a key. */
public class Invoices {
    static final TransformerFactory SAXON = new net.sf.saxon.TransformerFactoryImpl();

    public static void main(String[] args) throws TransformerException {
        StringBuilder shop = new StringBuilder("<shop>");
        for (int i = 0; i < 6000; i++) shop.append("<customer id='c" + i + "'>C" + i + "</customer><order by='c" + i * 7 % 6000 + "'/>");
        String document = shop.append("</shop>").toString();
        String customer = args[0].equals("slow") ? "//customer[@id = current()/@by]" : "key('customers', @by)";
        System.out.println(countOrders(document) + " orders, " + nameCustomers(document, customer).length() + " characters");
    }

    static String countOrders(String document) throws TransformerException {
        StringWriter out = new StringWriter();
        stylesheet("<xsl:value-of select='count(//order)'/>").transform(source(document), new StreamResult(out));
        return out.toString();
    }

    static String nameCustomers(String document, String customer) throws TransformerException {
        StringWriter out = new StringWriter();
        Transformer names = stylesheet("<xsl:for-each select='//order'><xsl:value-of select=\"" + customer + "\"/></xsl:for-each>");
        names.transform(source(document), new StreamResult(out));
        return out.toString();
    }

    static Transformer stylesheet(String body) throws TransformerException {
        return SAXON.newTransformer(source("<xsl:stylesheet version='2.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>"
            + "<xsl:output method='text'/><xsl:key name='customers' match='customer' use='@id'/>"
            + "<xsl:template match='/'>" + body + "</xsl:template></xsl:stylesheet>"));
    }

    static Source source(String text) {
        return new StreamSource(new StringReader(text));
    }
}
