import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;

/** Runs another example once hotseam has started JFR in this JVM, or at once without hotseam. Arguments: CLASS and its own. */
public class Late {
    static boolean hasJfr(Path runFolder) throws Exception {
        String pid = Files.readSymbolicLink(Paths.get("/proc/self")).toString();
        try (DirectoryStream<Path> parts = Files.newDirectoryStream(runFolder, "threads-pid" + pid + ".*")) {
            for (Path part : parts) if (new String(Files.readAllBytes(part), "ISO-8859-1").replace("\njfr\tput-off", "").contains("\njfr\t")) return true;
        }
        return false;
    }

    public static void main(String[] args) throws Exception {
        String plan = System.getenv("HOTSEAM_PLAN");
        for (int tries = 0; plan != null && tries < 600 && !hasJfr(Paths.get(plan).getParent()); tries++) Thread.sleep(50);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
    }
}
