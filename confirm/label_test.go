package confirm

import (
	"strings"
	"testing"
)

func TestOrdersCommit(t *testing.T) {
	for want, labels := range map[bool]string{
		true: `Delete|Delete Permanently|🗑️ DELETE|Delete (3)|Delete “How to cook”|Delete Launch notes|Permanently delete|Remove from cart|Move to Trash|Trash
			Move “Hello” to the Trash|Empty Trash|Pay now|Pay €149.90|Pay Ada $5|$20 – Buy now|Pay with PayPal|Place order|Place your order →|Order now|Book now
			Submit order|Confirm and pay|Accept and pay|Complete purchase|Publish|Send|Send message|Send to Ada|Save|Save changes|Save & close|Save as draft
			Restore this revision|Unsubscribe|Yes, cancel my subscription|Cancel order #1001|Close account|Post comment|Approve|Mark as spam|Send test email
			Löschen|Konto endgültig löschen|Jetzt kaufen|Zahlungspflichtig bestellen|Bestellung abschließen|In den Papierkorb verschieben|Ja, Abo kündigen
			Supprimer définitivement|Payer 20 €|Passer la commande|Se désabonner|Mettre à la corbeille|Eliminar|Pagar ahora|Realizar pedido|Darse de baja
			Excluir|Finalizar compra|Salvar alterações|Elimina|Paga ora|Invia|Annulla ordine|Verwijderen|Nu betalen|Bestelling plaatsen|Opslaan
			Удалить|Оплатить 500 ₽|Оформить заказ|Сохранить изменения|删除|立即支付|确认删除|提交订单|削除する|完全に削除|注文を確定する|送信|삭제|결제하기|구독 취소`,
		false: `|→|How to delete|How to delete your account|Deleted items|Order history|Orders|Order|Order 1001|Order #1001 €20|Order by date|Trash (3)|Payment methods|Sent
			Send feedback guide|Submit|Submit search|Search|Cancel|Close|Sign in|Sign out|Next|Continue|Checkout|Archive|Posts|Books|Book reviews|Post office|Saved items
			Save the whales|Save 20%|Save $5 on lamps|Pay gap widens again|Buy guide|Remove filter|Clear filters|Cancellation policy|Refund policy|Published (12)|Order details
			Purchase history|Why we delete logs|Accept cookies|Place names|Review order|Send in the clowns|Restore points in Windows|Leave a comment|Delete a repository|Send us feedback|Purchase orders
			Abbrechen|Bestellungen|Gelöschte Elemente|Wie kann ich mein Konto löschen|Filter entfernen|Annuler|Ma commande|Comment supprimer un compte|Cancelar
			Cómo eliminar|Pedidos|Annulla|Annuleren|Отмена|Как удалить|Удалённые|如何删除|已删除|支付方式|取消|削除方法|削除済み|注文履歴|キャンセル|삭제 방법|주문 내역|취소`,
	} {
		for label := range strings.SplitSeq(strings.ReplaceAll(labels, "\n\t\t\t", "|"), "|") {
			if ordersCommit(label) != want {
				t.Errorf("want %v for %q", want, label)
			}
		}
	}
}

func TestTokenedVerb(t *testing.T) {
	checkSamples(t, func(m *parsed) bool { return m.tokenedVerb(func(text string) bool { return text == "delete" }) }, []string{
		"GET /post.php?post=5&action=trash&_wpnonce=9f", "GET /post.php?action=delete&_nonce=9f", "GET /doku.php?do=revert&sectok=9f", "GET /x?delete=5&sesskey=9f",
		"GET /x?do[save]=1&csrf_token=9f", "GET /comment.php?action=trashcomment&_wpnonce=9f", "GET /x?action=-1&action2=bulk-delete&_wpnonce=9f",
		"GET /x?a=Unsubscribe&signature=9f", "GET /posts/5/delete?token=9f",
	}, []string{
		"GET /edit.php?s=delete&action=-1&_wpnonce=9f", "GET /edit.php?post_status=trash&_wpnonce=9f", "GET /x?action=delete", "GET /x?action=delete&token=",
		"GET /x?action=wp-compression-test&_ajax_nonce=9f", "GET /x?q=how+to+remove&token=9f", "GET /x?deleted=1&token=9f", "GET /x?delete=0&token=9f",
		"GET /x?action=edit&post=5&order=asc&_wpnonce=9f", "GET /x?q=remove&pageToken=9f", "GET /x?action=get_update&nonce=9f", "POST /x?action=delete&token=9f",
	})
}
