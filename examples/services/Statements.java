import java.sql.*;

/** Runs a million statements in H2, each with another name in it, and then waits. */
public class Statements {
    public static void main(String[] args) throws Exception {
        Statement statement = DriverManager.getConnection("jdbc:h2:mem:").createStatement();
        for (int i = 0; i < 1_000_000; i++) statement.executeQuery("SELECT 'HUNTER' AS column" + i).close();
        Service.serveUntilInputEnds(0);
    }
}
