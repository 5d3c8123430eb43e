import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.Security;
import java.security.cert.CertificateFactory;

/**
 * Uses the classes that JFR rewrites as it starts, again and again until 1.5 s have passed, and prints what goes wrong.
 * Arguments: a file with a certificate, and the milliseconds to wait before the first use.
 */
public class Bystander {
    static class Step extends jdk.jfr.Event {}

    static void useAll(byte[] certificate, File file, ServerSocket server) throws Exception {
        CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(certificate));
        // The factory keeps what it has seen, so the last byte of the signature changes.
        certificate[certificate.length - 1]++;
        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(certificate));
        Security.setProperty("bystander", "on");
        Step step = new Step();
        step.begin();
        try (FileOutputStream out = new FileOutputStream(file); FileInputStream in = new FileInputStream(file);
                RandomAccessFile both = new RandomAccessFile(file, "rw")) {
            out.write(1);
            both.getChannel().write(ByteBuffer.allocate(1), 1);
            if (in.read() != 1 || both.read() != 1) throw new AssertionError("a file");
        }
        try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort()); Socket peer = server.accept()) {
            client.getOutputStream().write(1);
            if (peer.getInputStream().read() != 1) throw new AssertionError("a socket");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(new Error(new Exception()));
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        if (step.shouldCommit()) step.commit();
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + 1_500_000_000L;
        byte[] certificate = java.nio.file.Files.readAllBytes(new File(args[0]).toPath());
        File file = new File("bystander.tmp");
        file.deleteOnExit();
        Thread.sleep(Long.parseLong(args[1]));
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (; System.nanoTime() < end; Thread.sleep(2)) useAll(certificate, file, server);
        }
        System.out.println("done");
    }
}
