// Runs clients' saved searches against a Lucene index of patent abstracts. The fault: the index is opened again for
// every search, instead of one reader being shared.
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

public class PatentWatch {
    static final int PATENTS = 1_200, WATCHES = 1_100, VOCABULARY = 3_000;

    static String word(Random random) {
        return "term" + Integer.toString(random.nextInt(VOCABULARY), 36);
    }

    static void publish(Directory store) throws IOException {
        Random random = new Random(3);
        try (IndexWriter writer = new IndexWriter(store, new IndexWriterConfig(new StandardAnalyzer()))) {
            for (int number = 1; number <= PATENTS; number++) {
                StringJoiner summary = new StringJoiner(" ");
                for (int n = 0; n < 25; n++) summary.add(word(random));
                Document patent = new Document();
                patent.add(new TextField("abstract", summary.toString(), Field.Store.NO));
                patent.add(new StringField("office", random.nextBoolean() ? "EP" : "US", Field.Store.NO));
                patent.add(new NumericDocValuesField("number", number));
                writer.addDocument(patent);
                if (number % 150 == 0) writer.flush(); // One weekly gazette.
            }
        }
    }

    static Query watch(Random random) {
        return new TermQuery(new Term("abstract", word(random)));
    }

    static int matches(IndexReader reader, Query watch) throws IOException {
        return new IndexSearcher(reader).count(watch);
    }

    static int alertFor(Directory store, Query watch) throws IOException {
        try (IndexReader reader = DirectoryReader.open(store)) {
            return matches(reader, watch);
        }
    }

    public static void main(String[] args) throws IOException {
        boolean slow = args[0].equals("slow");
        Path folder = Files.createTempDirectory("patents");
        try (Directory store = FSDirectory.open(folder)) {
            publish(store);
            Random random = new Random(4);
            long checksum = 0;
            try (IndexReader reader = slow ? null : DirectoryReader.open(store)) {
                for (int n = 0; n < WATCHES; n++) {
                    Query watch = watch(random);
                    checksum = checksum * 31 + (slow ? alertFor(store, watch) : matches(reader, watch));
                }
            }
            System.out.println("checksum " + checksum);
        } finally {
            for (java.io.File file : folder.toFile().listFiles()) Files.delete(file.toPath());
            Files.delete(folder);
        }
    }
}
