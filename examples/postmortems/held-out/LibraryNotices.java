// Mails overdue notices to a library's borrowers with JavaMail. The fault: the static Transport.send opens a new SMTP
// session for every notice and waits for the relay's greeting each time.
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;
import javax.mail.*;
import javax.mail.internet.*;

public class LibraryNotices {
    static final int BORROWERS = 130;
    static final AtomicLong DELIVERED = new AtomicLong();

    /** Stands in for the council's mail relay. */
    static class Relay {
        static void serve(ServerSocket server) {
            while (!server.isClosed()) {
                try (Socket client = server.accept()) {
                    converse(client);
                } catch (IOException | InterruptedException e) {
                    if (!server.isClosed()) e.printStackTrace();
                }
            }
        }

        static void converse(Socket client) throws IOException, InterruptedException {
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream()));
            OutputStream out = client.getOutputStream();
            Thread.sleep(30); // A relay checks who is calling before it greets.
            out.write("220 relay\r\n".getBytes());
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.equals("DATA")) {
                    out.write("354 go on\r\n".getBytes());
                    while (!(line = in.readLine()).equals(".")) {
                        if (line.startsWith("To:") || line.startsWith("Loan")) DELIVERED.addAndGet(line.hashCode());
                    }
                }
                out.write((line.equals("QUIT") ? "221 bye\r\n" : "250 ok\r\n").getBytes());
            }
        }
    }

    static Session postRoom(ServerSocket relay) {
        Properties settings = new Properties();
        settings.put("mail.smtp.host", relay.getInetAddress().getHostAddress());
        settings.put("mail.smtp.port", String.valueOf(relay.getLocalPort()));
        settings.put("mail.smtp.localhost", "library.example");
        settings.put("mail.from", "loans@library.example");
        return Session.getInstance(settings);
    }

    static Message notice(Session session, int borrower) throws MessagingException {
        MimeMessage message = new MimeMessage(session);
        message.setFrom();
        message.setRecipient(Message.RecipientType.TO, new InternetAddress("reader" + borrower + "@town.example"));
        message.setSubject("Overdue books");
        StringBuilder text = new StringBuilder();
        for (int loan = 0; loan <= borrower % 4; loan++) {
            text.append("Loan ").append(borrower * 17 + loan).append(" is ").append(3 + (borrower + loan) % 25)
                    .append(" days late.\r\n");
        }
        message.setText(text.toString());
        return message;
    }

    static void remind(Session session) throws MessagingException {
        for (int borrower = 0; borrower < BORROWERS; borrower++) Transport.send(notice(session, borrower));
    }

    static void remindBranch(Session session) throws MessagingException {
        try (Transport transport = session.getTransport("smtp")) {
            transport.connect();
            for (int borrower = 0; borrower < BORROWERS; borrower++) {
                Message message = notice(session, borrower);
                message.saveChanges();
                transport.sendMessage(message, message.getAllRecipients());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        try (ServerSocket relay = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Thread server = new Thread(() -> Relay.serve(relay), "relay");
            server.setDaemon(true);
            server.start();
            if (args[0].equals("slow")) remind(postRoom(relay));
            else remindBranch(postRoom(relay));
            System.out.println("checksum " + DELIVERED.get());
        }
    }
}
