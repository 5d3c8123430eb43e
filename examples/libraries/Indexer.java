import java.io.IOException;
import java.nio.file.*;
import java.util.Random;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.store.FSDirectory;

/** Lucene, into the folder `index`. slow: commits each of 600 documents. fixed: commits once. batches: 100,000 documents. */
public class Indexer {
    public static void main(String[] args) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig().setOpenMode(IndexWriterConfig.OpenMode.CREATE);
        try (IndexWriter writer = new IndexWriter(FSDirectory.open(Paths.get("index")), config)) {
            Random random = new Random(1);
            for (int i = args[0].equals("batches") ? 100_000 : 600; i > 0; i--) {
                add(writer, random);
                if (args[0].equals("slow") || i % 50_000 == 1) save(writer);
            }
        }
    }

    static void add(IndexWriter writer, Random random) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < 60; word++) text.append(Integer.toString(random.nextInt(50_000), 36)).append(' ');
        Document document = new Document();
        document.add(new TextField("body", text.toString(), Field.Store.YES));
        writer.addDocument(document);
    }

    static void save(IndexWriter writer) throws IOException {
        writer.commit();
    }
}
